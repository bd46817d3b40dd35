apiVersion: v2
name: shop
description: A small web shop
version: 1.4.0
appVersion: "2.4"
