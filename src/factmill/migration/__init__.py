"""From format 1, which factmill 0.1.0 wrote, to today's. Nothing else knows the older format."""
