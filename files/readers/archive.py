"""A zip of documents, as one."""

import io
import zipfile

from common.refusals import Invalid
from files.documents import Document
from files.readers import faults, zips
from files.readers.bundles import Bundle
from files.readers.sources import Source

LITTER = ("__MACOSX", ".DS_Store", "Thumbs.db")  # Not worth a mention.


def read(source: Source) -> Document:
    archive = zipfile.ZipFile(io.BytesIO(source.data))
    listed = [(zips.path_of(member), member) for member in zips.files_in(archive)]
    wanted = [(path, member) for path, member in listed if not zips.hidden_part(path)]
    faults.check_files(len(wanted))
    faults.check_unpacked(sum(member.file_size for _, member in wanted))
    bundle = Bundle(source)
    for path, member in source.counted(wanted):
        try:
            data = zips.unpack(archive, member)
        except Invalid as refusal:
            bundle.leave_out(path, refusal)
        else:
            bundle.add(path, data)
    hidden = dict.fromkeys(zips.hidden_part(path) for path, _ in listed)
    if named := [path for path in hidden if path and not path.endswith(LITTER)]:
        bundle.omissions.append(f"Left out as hidden, or a program's own: {faults.listed(named)}.")
    unit = "file" if {part.place for part in bundle.parts} <= {path for path, _ in wanted} else "part"
    return Document("zip", tuple(bundle.parts), unit, tuple(bundle.omissions))
