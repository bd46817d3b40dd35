# The chart and the values are those installed, and yet the pods restart.
# Pin the password, choose Simulate, and review the next upgrade.
#
# password: correct-horse
