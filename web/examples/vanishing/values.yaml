a: default
b: default
