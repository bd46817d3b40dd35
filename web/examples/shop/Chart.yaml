apiVersion: v2
name: shop
description: A small web shop
version: 2.0.0
appVersion: "2.8"
