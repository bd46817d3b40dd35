backends:
  - name: api
    port: 8080
  - name: search
    port: 9200
