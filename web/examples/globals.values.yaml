# Look for this under worker.global in the computed values.
global:
  registry: mirror.example.org

worker:
  global:
    # This has no effect: the global above wins.
    registry: ignored.example.org
