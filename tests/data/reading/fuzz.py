"""Any bytes are read, or refused with a message. To search for longer, install atheris and run:

python -m tests.data.reading.fuzz -max_total_time=600 -timeout=20 -rss_limit_mb=2000
"""

import io
import sys
import tempfile
import traceback
from pathlib import Path

PARSERS = "files", "shapes"
SAMPLES = [
    'Sales, May\n\nid,town,day,n\n1,"Hull, E",01/13/2024,"1,5"\n2,York,02/14/2024,2\nTotal,,,\n',
    "sep=;\nItem 1;Item 2;Item 3\ntea;jam;NA\ntea;NA;NA\nbun;tea;jam\n",
    "# baskets\nT1,tea,jam,bun\nT2,tea\nT3,bun,jam\n```\n",
    "order,goods\n1,\"['tea', 'jam']\"\n2,['tea']\n3,tea|jam\n",
    "order,item,qty\n1,tea,1\n1,jam,-1\n,bun,2\n2,tea,3\n",
    "a\tb\tc\nd\tc\td\n\tweight\tclass\nx\t1\tyes\ny\t2.5\tno\n",
    "tea,jam,bun\n1,0,x\nyes,0,\n0,2,x\n",
    "@ITEM=1=tea\n1 2 3:6:1 -2 7\n1 2:3:1 2\n",
    "1 2 -1 3 -1 -2\n1(0.5) 2(0.1)\n",
    "@relation r\n@attribute 'a b' {x,'y z'}\n@attribute n real\n@attribute d date 'dd/MM/yy'\n"
    "@attribute s string\n@data\nx,1,01/02/24,'a\\'b' % c\n{0 'y z', 1 2}, {3}\n",
]


def read_or_refuse(content):
    from pymoo_sparrow import Transactions

    try:
        read = Transactions(io.BytesIO(content), recipe="analyst")
    except ValueError as error:
        # One from the depths of a library would mean nothing to a user.
        assert _is_raised_by_us(error), error
    else:
        assert read.n_rows > 0 and read.n_items > 0


def _is_raised_by_us(error):
    last = traceback.extract_tb(error.__traceback__)[-1]
    is_ours = "pymoo_sparrow" in last.filename and last.line.startswith("raise")
    only_adds_the_name = last.name == "_naming" and isinstance(error.__context__, ValueError)
    return _is_raised_by_us(error.__context__) if only_adds_the_name else is_ours


def main():
    import atheris

    with atheris.instrument_imports(include=[f"pymoo_sparrow.data.{part}" for part in PARSERS]):
        import pymoo_sparrow.data.shapes.arranging
        import pymoo_sparrow.data.shapes.frames  # noqa: F401
    with tempfile.TemporaryDirectory() as corpus:
        for k, sample in enumerate(SAMPLES):
            Path(corpus, str(k)).write_text(sample)
            read_or_refuse(sample.encode())
        atheris.Setup([*sys.argv, corpus], read_or_refuse)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
