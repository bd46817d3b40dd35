# Installed with no values.
