- id: chartroom-review
  name: chartroom review
  description: Refuses a commit after which a Helm release would fail. It needs chartroom on the PATH.
  language: system
  entry: chartroom review --base HEAD
  args: [--fail-on, error]
  pass_filenames: false
