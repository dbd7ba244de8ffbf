import sys

print(int(sys.argv[2]) - int(sys.argv[1]))
