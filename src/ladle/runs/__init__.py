"""An output folder, and the jobs that fill it. Nothing here prints or exits."""
