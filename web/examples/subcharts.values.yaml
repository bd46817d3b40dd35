# Yours beat both. Set enabled to false, and the subchart's objects go.
sessions:
  enabled: true
  policy: noeviction
