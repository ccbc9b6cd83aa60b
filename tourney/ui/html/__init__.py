"""Web pages. Each is one file that fetches nothing, made from the Jinja2 templates beside this."""
