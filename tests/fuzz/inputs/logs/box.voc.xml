<annotation><filename>a.png</filename><size><width>16</width><height>16</height></size>
<object><name>stop</name><bndbox><xmin>1</xmin><ymin>2</ymin><xmax>10</xmax><ymax>12</ymax></bndbox></object></annotation>
