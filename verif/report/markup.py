"""What the HTML pages share. Each needs no other file and runs no script, and its policy holds it to that."""

from html import escape

from verif.report.text import printable


def escaped(value: object) -> str:
    return escape(printable(str(value)))


def opening(title: str, style: str) -> str:
    """All that comes before the body."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
        f"<title>verif: {escaped(title)}</title>\n<style>{style}</style>\n"
    )
