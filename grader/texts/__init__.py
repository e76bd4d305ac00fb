"""The engine's own messages: one TOML file for each area, each entry in every language."""

from .catalogue import LANGUAGES, Text, catalogue, fill, number, pick, say

__all__ = ["LANGUAGES", "Text", "catalogue", "fill", "number", "pick", "say"]
