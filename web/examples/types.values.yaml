# Put quotes around any of these to keep it as typed.
settings:
  tag: 1.10
  country: no
  mode: 0755
  limit: 1000000
