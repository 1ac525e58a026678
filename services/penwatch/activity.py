"""What an animal can be seen doing. The order is that of every activity axis and of the protos."""

ACTIVITIES = ("standing", "lying", "eating")
STANDING, LYING, EATING = range(3)
