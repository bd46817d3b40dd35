global:
  # The parent's global replaces this one.
  registry: worker.example.com
  # Globals flow down and never up, so the parent does not see this.
  pullPolicy: Always
