"""Sum up the verdicts that `verif opt --log DIR` or `verif check --json` wrote, and turn them into reports."""

import argparse
import sys
from collections import Counter, defaultdict

from verif.cli.reporting import Reporter, add_report_flags
from verif.core.errors import InputError
from verif.report.jsonl import log_files, read_log
from verif.report.text import printable, summary


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", metavar="DIR", nargs="+", help="a folder of .jsonl files, or one such file")
    add_report_flags(parser)
    parser.set_defaults(quiet=True)


def run(arguments: argparse.Namespace) -> int:
    files = [file for place in arguments.logs for file in log_files(place)]
    if not files:
        raise InputError(f"{arguments.logs[0]}: nothing to report: it holds no .jsonl file")
    by_pass: dict[str, Counter[str]] = defaultdict(Counter)
    with Reporter(arguments, sys.stdout, files) as reporter:
        reporter.whole = True
        for file in files:
            for record in read_log(file):
                reporter.add([record])
                if origin := record.pair.origin:
                    by_pass[printable(origin.pass_name)][record.verdict.verdict] += 1
        if not reporter.counts:
            raise InputError(f"{arguments.logs[0]}: nothing to report: it holds no verdict")
        if not arguments.json:
            for name, counts in sorted(by_pass.items()):
                print(f"{name:{max(map(len, by_pass))}}  {summary(counts)}", flush=True)
    return reporter.exit_code()
