"""The rewrites, one to a file, and the gate that they all pass. From the bottom up:

ops, loops, index, build      reading and building IR
gate/                         proves a change, and then makes it; the only part that must be trusted
handles, session              a module, its gate, and names for its ops
patterns/, structured/        the rewrites, which only propose
registry, extension           rewrites by name, those of other packages too
schedule, script/             the ways to ask for a rewrite: from Python, and from a Transform script
"""
