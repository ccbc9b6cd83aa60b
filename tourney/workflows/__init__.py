"""What the commands do, with nothing printed."""
