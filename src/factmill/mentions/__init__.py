"""Which spans of the text name which entities."""
