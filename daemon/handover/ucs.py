"""File names in the Universal Category System (public domain; categories as in version 8.2)."""

from foleyd.bridge.filenames import label_for
from foleyd.bridge.plan import Event
from foleyd.bridge.words import description
from foleyd.daemon.engines.choice import request_for
from foleyd.daemon.engines.interface import Declined
from foleyd.daemon.engines.physical.design import design_for

_OF_MODEL = {
    "step": "FOLYFeet", "clap": "FOLYHand", "rustle": "FOLYClth", "knock": "DOORKnck", "door": "DOORMisc",
    "click": "MECHClik", "tick": "CLOCKTick", "type": "CMPTKey", "bell": "BELLMisc", "whoosh": "WHSH",
    "drip": "WATRDrip", "splash": "WATRSplsh", "pour": "WATRPour", "stream": "WATRFlow", "waves": "WATRWave",
    "rain": "RAIN", "wind": "WIND", "thunder": "THUN", "fire": "FIREBurn", "sizzle": "FIRESizz",
    "explosion": "EXPLMisc", "gunshot": "GUNMisc", "engine": "MOTRMisc",
    "rev": "MOTRMisc", "saw": "TOOLHand", "air": "AMBRoom",
}  # fmt: skip
_OF_MATERIAL = {
    "wood": "WOOD",
    "metal": "METL",
    "glass": "GLAS",
    "ceramic": "CERM",
    "stone": "ROCK",
    "plastic": "PLAS",
}
_OF_CONTACT = {
    "impact": "Impt",
    "bounce": "Impt",
    "chop": "Impt",
    "shatter": "Brk",
    "crack": "Brk",
    "scrape": "Fric",
    "creak": "Fric",
}


def category_of(event: Event) -> str:
    try:
        model, material = design_for(request_for(event, None))[:2]
    except Declined:
        return "FOLYMisc"
    if material in _OF_MATERIAL and model in _OF_CONTACT:
        return _OF_MATERIAL[material] + _OF_CONTACT[model]
    return _OF_MODEL.get(model, "FOLYProp")


def ucs_name(event: Event, picture: str, number: int) -> str:
    """CatID_FXName_CreatorID_SourceID"""
    words = label_for(description(event))[:20].strip("-").title()
    return f"{category_of(event)}_{words}-{number:04d}_foleyd_{label_for(picture)}.wav"
