apiVersion: v2
name: shop
description: One subchart, used twice
version: 0.1.0
dependencies:
  - name: cache
    version: 1.0.0
    condition: cache.enabled
  # The same chart again. Its values go under the alias.
  - name: cache
    version: 1.0.0
    alias: sessions
    condition: sessions.enabled
