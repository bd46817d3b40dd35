# This release was installed with no values, then upgraded twice:
#
#   helm upgrade --reuse-values --set a=a
#   helm upgrade --reuse-values --set b=b
#
# Now --set a=c is given with no flag, and b is lost.
# Compare the four ways under Strategies, then choose Simulate.
