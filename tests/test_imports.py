import graphlib

import grimp


def test_no_files_import_each_other_in_a_circle():
    """Imports under TYPE_CHECKING and inside functions count too. The error names the circle."""
    graph = grimp.build_graph("outsample", exclude_type_checking_imports=False, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("outsample.data.schema") < order.index("outsample.data.dataset")
