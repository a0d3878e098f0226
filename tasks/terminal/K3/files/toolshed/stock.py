"""The items, and where each one is."""

from . import errors, policy

SHELF = "on the shelf"
OUT = "out"
WORKSHOP = "in the workshop"
LOST = "lost"
RETIRED = "retired"


class Item:
    def __init__(self, name, tool):
        self.name = name
        self.tool = tool
        self.place = SHELF
        self.returns = 0

    def take_back(self):
        self.returns += 1
        self.place = WORKSHOP if self.returns >= policy.SERVICE_RETURNS else SHELF

    def mend(self):
        self.returns = 0
        self.place = SHELF


class Stock:
    def __init__(self):
        self._items = {}

    def __iter__(self):
        return iter(self._items.values())

    def find(self, name):
        errors.refuse_if(name not in self._items, "unknown item")
        return self._items[name]

    def add(self, name, tool):
        errors.refuse_if(name in self._items, "name taken")
        self._items[name] = Item(name, tool)

    def tools(self):
        return sorted({item.tool for item in self})

    def count(self, tool, place):
        return sum(item.tool == tool and item.place == place for item in self)
