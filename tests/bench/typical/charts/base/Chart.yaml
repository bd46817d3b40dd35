apiVersion: v2
name: base
type: library
version: 2.3.0
