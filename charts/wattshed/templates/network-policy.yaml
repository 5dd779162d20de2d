{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "wattshed.metadata" (list . "" nil) }}
spec:
  podSelector:
    matchLabels:
      {{- include "wattshed.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: api
      from:
        - podSelector:
            matchLabels:
              {{- include "wattshed.selector" . | nindent 14 }}
        {{- if .Values.agent.enabled }}
        - podSelector:
            matchLabels:
              {{- include "wattshed.agentSelector" . | nindent 14 }}
        {{- end }}
        {{- with .Values.networkPolicy.from }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
