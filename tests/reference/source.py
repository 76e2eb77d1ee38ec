"""Reads a game's files into one list of declarations, with imports, amendments and errata applied."""

from pathlib import Path

from ruleslawyer.front.parser import parse_file
from ruleslawyer.front.size import Meter

HEADINGS = {"card", "section", "assumed"}
IGNORED = {"title", "omitted", "story", "says", "accept", "hint", "printed"}
UNNAMED = ("assume", "seats", "secret", "start")


class Source:
    def __init__(self, path, errata):
        self.errata = errata
        self.folder = {}  # of the file that holds a declaration
        self.assumed = set()  # the declarations under an `assumed` heading
        self.files = set()
        self.declarations = []
        self.amendments = []
        self.corrections = []
        self.read(Path(path).resolve())
        for node in self.amendments:
            self.replace(node, keeps_heading=False)
        for node in self.corrections:
            self.replace(node, keeps_heading=True)

    def read(self, path):
        if path not in self.files:
            self.files.add(path)
            nodes = parse_file(str(path), path.read_text("utf-8-sig"), Meter())
            self.take(nodes, self.declarations, path.parent, assumed=False)

    def take(self, nodes, into, folder, assumed):
        for node in nodes:
            if node.kind in HEADINGS:
                assumed = node.kind == "assumed"
            elif node.kind == "import":
                self.read((folder / node.parts[0].text).resolve())
            elif node.kind == "amend":
                self.take(node.parts[0].parts, self.amendments, folder, assumed)
            elif node.kind == "erratum":
                if self.errata == "all" or "all" in self.errata or node.parts[0].text in self.errata:
                    self.take(node.parts[-1].parts, self.corrections, folder, assumed)
            elif node.kind not in IGNORED:
                into.append(node)
                self.folder[node] = folder
                if assumed:
                    self.assumed.add(node)

    def replace(self, new, keeps_heading):
        for position, old in enumerate(self.declarations):
            if new.kind not in UNNAMED and key(old) == key(new):
                self.declarations[position] = new
                if keeps_heading and old in self.assumed:
                    self.assumed.add(new)
                elif keeps_heading:
                    self.assumed.discard(new)
                return
        self.declarations.append(new)


def name_of(declaration):
    return declaration.parts[0].text


def key(declaration):
    return None if declaration.kind in UNNAMED else (declaration.kind == "ask", name_of(declaration))
