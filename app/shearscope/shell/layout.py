"""What is in view and how large, as it is remembered for each job."""

from enum import StrEnum

from pydantic import Field

from swecore.support.parameters import Model


class Place(StrEnum):
    """The docks. The list lies over the side dock, and the bottom dock under the pictures."""

    LIST = "list"
    SIDE = "side"
    BOTTOM = "bottom"


class Room(StrEnum):
    """What a panel asks of its dock. In the side dock, a tall one may take the list's place too."""

    USUAL = "usual"
    MEDIUM = "medium"
    TALL = "tall"


class Layout(Model):
    """Panels are named by their titles, and sizes are in pixels.

    tabs: the panels that have a tab.
    current: those whose tab is the chosen one of its dock.
    sizes: what the user has dragged, by the names that `Workspace` gives its splits.
    """

    tabs: tuple[str, ...] = ()
    current: tuple[str, ...] = ()
    folded_docks: tuple[Place, ...] = ()
    folded_views: tuple[int, ...] = ()
    sizes: dict[str, int] = Field(default_factory=dict)
