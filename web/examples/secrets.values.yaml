# Neither Secret has data in the new chart. One keeps its live data
# and the other loses it. Live objects has what is in the cluster.
