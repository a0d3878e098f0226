"""The items, and where each one is."""

from datetime import timedelta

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
        self.watched = False
        self.shelved_on = None

    def take_back(self):
        self.returns += 1
        self.place = WORKSHOP if self.returns >= policy.SERVICE_RETURNS else SHELF

    def mend(self):
        self.returns = 0
        self.place = SHELF


class Stock:
    def __init__(self):
        self._items = {}
        self._refiled = {}

    def __iter__(self):
        return iter(self._items.values())

    def find(self, name):
        errors.refuse_if(name not in self._items, "unknown item")
        return self._items[name]

    def add(self, name, tool):
        errors.refuse_if(name in self._items, "name taken")
        self._items[name] = Item(name, self._refiled.get(tool, tool))

    def find_tool(self, name):
        tool = self._refiled.get(name, name)
        errors.refuse_if(tool not in self.tools(), "unknown tool")
        return tool

    def refile(self, old, new):
        for item in self:
            if item.tool == old:
                item.tool = new
        self._refiled = {name: new if tool == old else tool for name, tool in self._refiled.items()}
        self._refiled[old] = new

    def date_the_shelf(self, day):
        """Whatever moved an item, so that no kind of entry has to remember to."""
        for item in self:
            item.shelved_on = (item.shelved_on or day) if item.place == SHELF else None

    def standing(self):
        """Each watched item on the shelf, with the day on which it has stood too long."""
        watched = (item for item in self if item.watched and item.place == SHELF)
        return [(item, item.shelved_on + timedelta(policy.IDLE_DAYS)) for item in watched]

    def tools(self):
        return sorted({item.tool for item in self})

    def count(self, tool, place):
        return sum(item.tool == tool and item.place == place for item in self)
