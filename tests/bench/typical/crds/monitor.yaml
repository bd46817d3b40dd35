apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: monitors.typical.example
spec:
  group: typical.example
  scope: Namespaced
  names: { kind: Monitor, plural: monitors }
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
                interval:
                  description: How often the component is asked for its metrics, as a number
                    and a unit.
                  type: string
                  pattern: ^[0-9]+(s|m)$
