livenessProbe:
  # Delete the next line, or make it {}, and httpGet comes back.
  httpGet: null
  exec:
    command: [cat, /tmp/healthy]

# A list is never merged: this one replaces the default.
args: [--quiet]
