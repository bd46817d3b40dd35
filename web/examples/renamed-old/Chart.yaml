apiVersion: v2
name: blog
version: 1.4.0
appVersion: "1.4"
