# A shop, written in as many ways as people write values.
---
replicas: 2   # Scaled by hand on sale days.
nameOverride:
image: {repository: shop, tag: "1.4", pullPolicy: IfNotPresent} # Pinned.

auth: # Signing in.
    ## The first user.
    user: 'admin'
    password: "pass #1" # Change it.
    # oidc:
    #   issuer: https://login.example.com
ingress:
  annotations: {}
    # example.com/class: public
  hosts:
  # Customers.
  - shop.example.com # The old name.

  # Staff.
  - host: admin.example.com
    paths: [/, "/a,b"] # Both.
  - - nested # Deep.
    - list
  -
    late: item
config: | # Read at start.
  # This line is text.
  level = info

motto: >-
  Folded over
  two lines
description: a plain text
  that goes on # And ends.
ports: [
  80,  # Plain.
  443  # Secure.
]
env:
  - name: MODE # Which shop.
    value: 2.10
  - {name: EMPTY, value: ""}
resources:
  limits:
    # Measured under load.
    memory: 1Gi
"example.com/quoted key": ~
größe: groß # Not ASCII.
--- # Overrides for staging.
auth:
  user: tester # Not the real one.
tolerations: []
# The end.
