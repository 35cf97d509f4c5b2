std = "lua54"
read_globals = { "curve", "dist" }
max_line_length = 120
exclude_files = { "build*", "results" }
