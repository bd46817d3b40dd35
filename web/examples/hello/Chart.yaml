apiVersion: v2
name: hello
description: A small web app
version: 0.1.0
appVersion: "1.27"
