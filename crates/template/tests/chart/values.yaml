text: hello
count: 3
ratio: 0.5
"on": true
items: [a, null, 2, {k: v}]
map:
  inner: {leaf: 1}
  blank: ""
