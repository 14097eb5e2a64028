import csv
import io


def checked(count, prompt="Capital of Peru?"):
    return "prompt,expected\n" + f"{prompt},Lima\n" * count


def rows(client, address):
    return list(csv.DictReader(io.StringIO(client.get(f"{address}export.csv").content.decode("utf-8-sig"))))
