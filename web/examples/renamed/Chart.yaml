apiVersion: v2
name: blog
version: 2.0.0
appVersion: "2.0"
