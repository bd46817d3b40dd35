apiVersion: v2
name: letters
version: 1.0.0
