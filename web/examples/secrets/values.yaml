# Version 1.0.0 came with a trial key.
licence: ""
