image: registry.example.com/db:7.2
usePassword: true
# With none, one is generated.
password: ""
