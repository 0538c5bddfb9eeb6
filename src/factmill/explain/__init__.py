"""Why a fact is likely: the passages that state it, and what in the graph suggests it."""
