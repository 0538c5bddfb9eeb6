"""factmill's own formats: what the stages keep in a work folder."""
