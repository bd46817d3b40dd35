apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          x-kubernetes-validations: [{rule: "self.metadata.name.size() < 8"}]
          properties:
            spec:
              type: object
              required: [min, max, mode]
              x-kubernetes-validations:
                - {rule: self.min <= self.max, message: min must not pass max}
                - {rule: "!has(self.host) || self.host.lowerAscii().endsWith('.com')"}
                - {rule: "!has(self.max__dash__age) || self.max__dash__age != 0"}
                - {rule: "!has(self.__namespace__) || self.__namespace__.matches('^[a-z]+$')"}
                - {rule: "self.?host.orValue('a.com') != ''"}
              properties:
                min: {type: integer, minimum: 0}
                max: {type: integer, format: int32, maximum: 100}
                ratio: {type: number, minimum: 0, exclusiveMinimum: true}
                mode: {type: string, enum: [fast, safe], default: safe}
                host: {type: string, pattern: "^[a-z.-]+$", maxLength: 40}
                since: {type: string, format: date-time}
                port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                max-age: {type: integer}
                namespace: {type: string, maxLength: 100}
                tags: {type: array, minItems: 2, items: {type: string, minLength: 1}, x-kubernetes-list-type: set}
                limits: {type: object, minProperties: 1, additionalProperties: {type: string}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                source:
                  type: object
                  properties: {url: {type: string}, urls: {type: string}}
                  oneOf: [{required: [url]}, {required: [urls]}]
                routes:
                  type: array
                  maxItems: 10
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  x-kubernetes-validations: [{rule: "self.all(r, r.weight > 0) && self.exists_one(r, r.name == 'a')"}]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string, maxLength: 10}, weight: {type: integer, default: 10, multipleOf: 10}}
