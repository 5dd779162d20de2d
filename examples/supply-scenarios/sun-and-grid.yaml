# For examples/two-sites.yaml: the field's roof gives 70 W at noon, and the hall's grid is cleanest at night.
apiVersion: wattshed.dev/v1alpha1
kind: Scenario
metadata: {name: sun-and-grid}
spec:
  zones:
    - name: field
      solarWatts:
        peak: 70
        points: [{at: 6h, share: 0}, {at: 10h, share: 0.9}, {at: 12h, share: 1}, {at: 14h, share: 0.9}, {at: 18h, share: 0}]
    - name: hall
      gramsPerKWh: {peak: 600, sine: {low: 0.3, high: 1, period: 24h}}
