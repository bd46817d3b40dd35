licence: trial-2f9c41
