size = 60
