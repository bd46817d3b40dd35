memory: 64mb
policy: allkeys-lru
