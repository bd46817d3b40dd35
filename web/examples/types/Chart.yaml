apiVersion: v2
name: types
description: What YAML makes of unquoted values
version: 0.1.0
