#!/usr/bin/env python
from client.entry import main

if __name__ == "__main__":
    main()
