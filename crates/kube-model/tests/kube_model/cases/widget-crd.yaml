apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                colour: {type: string}
                mode: {type: string, default: auto}
                serial: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
                steps: {type: array, items: {type: string}}
                tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                match: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
                parts:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [id]
                  items:
                    type: object
                    required: [id]
                    properties: {id: {type: string}, count: {type: integer, default: 1}}
